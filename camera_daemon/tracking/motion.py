"""A Kalman filter on a box. Noise is in body heights, so it holds at any distance."""

from camera_daemon.types import Box

FIRST_SPEED = 0.7  # heights a second: a walk
ACCELERATION = (0.18, 0.09)  # across and down, heights a second in a second's random walk
SWAY = 0.03  # heights in a second's random walk: the box moves with the gait
FLOW_NOISE = 0.012  # heights, on one frame's shift
FLOW_SPEED_NOISE = 0.08  # heights a second: the trunk does not keep the walk's mean speed
CENTRE_NOISE = (0.035, 0.04)
SIZE_NOISE = (0.05, 0.05)
SIZE_DRIFT = (0.04, 0.06)


class Axis:
    """Position and constant velocity."""

    __slots__ = ("covariance", "position", "position_variance", "velocity", "velocity_variance")

    def __init__(self, position: float, noise: float, speed: float) -> None:
        self.position, self.velocity = position, 0.0
        self.position_variance, self.covariance, self.velocity_variance = noise**2, 0.0, speed**2

    def measure_velocity(self, velocity: float, noise: float) -> None:
        total, surprise = self.velocity_variance + noise * noise, velocity - self.velocity
        position_gain, velocity_gain = self.covariance / total, self.velocity_variance / total
        self.position += position_gain * surprise
        self.velocity += velocity_gain * surprise
        self.position_variance -= position_gain * self.covariance
        self.covariance *= 1 - velocity_gain
        self.velocity_variance *= 1 - velocity_gain

    def advance(self, seconds: float, sway: float) -> None:
        self.position += self.velocity * seconds
        self.position_variance += seconds * (
            2 * self.covariance + seconds * self.velocity_variance + sway * sway
        )
        self.covariance += seconds * self.velocity_variance

    def measure_position(self, position: float, noise: float) -> None:
        total, surprise = self.position_variance + noise * noise, position - self.position
        position_gain, velocity_gain = self.position_variance / total, self.covariance / total
        self.position += position_gain * surprise
        self.velocity += velocity_gain * surprise
        self.velocity_variance -= velocity_gain * self.covariance
        self.covariance *= 1 - position_gain
        self.position_variance *= 1 - position_gain


class Motion:
    __slots__ = ("box", "height", "height_variance", "width", "width_variance", "x", "y")

    def __init__(self, box: Box) -> None:
        left, top, right, bottom = box
        self.width, self.height = right - left, bottom - top
        self.width_variance, self.height_variance = SIZE_NOISE[0] ** 2, SIZE_NOISE[1] ** 2
        speed = FIRST_SPEED * self.height
        self.x = Axis((left + right) / 2, CENTRE_NOISE[0] * self.height, speed)
        self.y = Axis((top + bottom) / 2, CENTRE_NOISE[1] * self.height, speed / 2)
        self.box = left, top, right, bottom

    def _place_box(self) -> None:
        x, y = self.x.position, self.y.position
        half_width, half_height = self.width / 2, self.height / 2
        self.box = x - half_width, y - half_height, x + half_width, y + half_height

    def _flow_noise(self, seconds: float, trust: float) -> float:
        return self.height * (FLOW_NOISE / seconds + FLOW_SPEED_NOISE) / trust

    def predict(
        self, seconds: float, shift: tuple[float, float] | None, trust: float = 1.0
    ) -> None:
        """Move on. `shift` is what the optical flow measured over these seconds."""
        noise = self._flow_noise(seconds, trust)
        for index, axis in enumerate((self.x, self.y)):
            axis.velocity_variance += (ACCELERATION[index] * self.height) ** 2 * seconds
            if shift:
                axis.measure_velocity(shift[index] / seconds, noise)
            axis.advance(seconds, SWAY * self.height)
        self.width_variance += SIZE_DRIFT[0] ** 2 * seconds
        self.height_variance += SIZE_DRIFT[1] ** 2 * seconds
        self._place_box()

    def correct(self, box: Box, doubt: float = 1.0) -> None:
        """Take in a detection; `doubt` scales its noise."""
        left, top, right, bottom = box
        self.x.measure_position((left + right) / 2, CENTRE_NOISE[0] * self.height * doubt)
        self.y.measure_position((top + bottom) / 2, CENTRE_NOISE[1] * self.height * doubt)
        gain = self.width_variance / (self.width_variance + (SIZE_NOISE[0] * doubt) ** 2)
        self.width += gain * (right - left - self.width)
        self.width_variance *= 1 - gain
        gain = self.height_variance / (self.height_variance + (SIZE_NOISE[1] * doubt) ** 2)
        self.height += gain * (bottom - top - self.height)
        self.height_variance *= 1 - gain
        self._place_box()
