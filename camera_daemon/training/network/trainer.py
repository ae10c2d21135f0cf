"""The training loop: seeded, resumable, and quantisation-aware in its last steps."""

import itertools
import multiprocessing
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch

from camera_daemon.arrays import Array
from camera_daemon.training.dataset import Dataset
from camera_daemon.training.network.batches import Batch, serve_batches
from camera_daemon.training.network.material import Material
from camera_daemon.training.network.model import Network
from camera_daemon.training.network.optimiser import Optimiser
from camera_daemon.training.network.targets import loss
from camera_daemon.training.network.tiles import HEIGHT, View

WARM_UP_STEPS = 200
QUANTISED_SHARE = 0.04
CHECKPOINT_STEPS = 1000
BATCHES_AHEAD = 20
ECHO_DELAY = 100
HARD_VIEWS_PER_BATCH = 3


def _with_echoes(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Each batch comes again later, mirrored: making one costs half as much as learning from it."""
    earlier: deque[Batch] = deque()
    for batch in batches:
        yield batch
        earlier.append(batch)
        if len(earlier) > ECHO_DELAY:
            yield earlier.popleft().mirrored()


class NetworkTrainer:
    def __init__(self, datasets: list[Dataset], steps: int, seed: int) -> None:
        # One thread makes a run repeatable, and these layers are too small to gain much from more.
        torch.set_num_threads(1)
        cv2.setNumThreads(1)  # its pool of threads would not survive the fork
        torch.manual_seed(seed)
        self.steps, self.step, self.seed = steps, 0, seed
        self.material = Material(datasets)
        self.hard_views: deque[View] = deque(maxlen=4000)
        self.network = Network()
        self.optimiser = Optimiser(self.network)

    def train(self, checkpoint: Path) -> Iterator[float]:
        """Yields each step's loss. Goes on from the checkpoint if there is one."""
        if checkpoint.exists():
            self._restore(checkpoint)
        for batch in itertools.islice(_with_echoes(self._batches()), self.steps - self.step):
            total = self._learn(batch)
            self.step += 1
            if self.step % CHECKPOINT_STEPS == 0:
                self._save(checkpoint)
            yield total

    def export(self) -> dict[str, Array]:
        return self.network.export() | {
            "height_and_aspect": np.array([HEIGHT, self.material.aspect])
        }

    def _batches(self) -> Iterator[Batch]:
        processes = multiprocessing.get_context("fork")  # shares the material without a copy
        ours, theirs = processes.Pipe()
        server = processes.Process(
            target=serve_batches, args=(theirs, self.material, self.seed), daemon=True
        )
        server.start()
        theirs.close()

        def ask(step: int, hard_views: list[View]) -> Batch:
            ours.send((step, hard_views))
            batch: Batch = ours.recv()
            return batch

        waiting: deque[Future[Batch]] = deque()
        courier = ThreadPoolExecutor(1)
        try:
            for step in itertools.count(self.step):
                waiting.append(courier.submit(ask, step, self._draw_hard_views(step)))
                if len(waiting) > BATCHES_AHEAD:
                    yield waiting.popleft().result()
        finally:
            server.kill()
            courier.shutdown(cancel_futures=True)

    def _draw_hard_views(self, step: int) -> list[View]:
        if not self.hard_views:
            return []
        chosen = np.random.default_rng(step).integers(
            len(self.hard_views), size=HARD_VIEWS_PER_BATCH
        )
        return [self.hard_views[index] for index in chosen]

    def _learn(self, batch: Batch) -> float:
        remaining = 1 - self.step / self.steps
        quantised = remaining <= QUANTISED_SHARE
        output = self.network(torch.from_numpy(batch.pixels)[None], quantised)[0]
        total = loss(output, torch.from_numpy(batch.wanted))
        torch.autograd.backward(total)
        # Without batch statistics to steady them, the quantised steps must be small.
        self.optimiser.step(
            min((self.step + 1) / WARM_UP_STEPS, remaining) * (0.25 if quantised else 1)
        )
        self.hard_views += batch.mistakes(output[..., 0].detach().numpy())
        return total.item()

    def _save(self, checkpoint: Path) -> None:
        state = {
            "step": self.step,
            "network": self.network.state_dict(),
            "momenta": self.optimiser.momenta,
            "adam": self.optimiser.adam.state_dict(),
            "hard_views": [tuple(view) for view in self.hard_views],
        }
        unfinished = checkpoint.with_suffix(".partial")
        torch.save(state, unfinished)
        unfinished.replace(checkpoint)

    def _restore(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint)
        self.step, self.optimiser.momenta = state["step"], state["momenta"]
        self.network.load_state_dict(state["network"])
        self.optimiser.adam.load_state_dict(state["adam"])
        self.hard_views += (View(*view) for view in state["hard_views"])
