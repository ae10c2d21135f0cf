const PATIENCE_MS = 25_000;
const GONE = "no contact with camera-ctl setup; this browser keeps your drawing";

/** A POST if there is a body. An error has the server's words, and its answer as `answer`. */
export async function request(name, body) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(name, { ...post, signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch {
    throw new Error(GONE);
  }
  if (response.status === 403) throw new Error(GONE);
  if (response.headers.get("Content-Type") !== "application/json") {
    throw new Error(await response.text());
  }
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { answer });
  return answer;
}
