// Shows the progress of compiling. The server stops reporting it once it serves the world's page.

const POLL_MILLISECONDS = 250;

async function poll() {
  try {
    const response = await fetch("progress");
    if (!response.ok) return location.reload();
    document.querySelector("progress").value = await response.json();
  } catch {
    document.querySelector("p").textContent = "animat has stopped. Its terminal says why.";
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

poll();
