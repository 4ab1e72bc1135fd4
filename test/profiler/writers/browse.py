"""browse.py BROWSER FOLDER: opens FOLDER/index.html through loopback, and prints what the page posts."""

import contextlib
import functools
import http.server
import os
import pathlib
import queue
import signal
import subprocess
import sys
import threading

FIREFOX_OFFLINE = """
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
"""

posted: "queue.Queue[bytes]" = queue.Queue()


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        posted.put(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()


def browser_command(browser: str, profile: pathlib.Path) -> list[str]:
    if browser == "firefox":
        (profile / "user.js").write_text(FIREFOX_OFFLINE)
        return [browser, "--headless", "--no-remote", "--profile", str(profile)]
    command = [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
               "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
               "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1400,1000",
               f"--user-data-dir={profile}"]
    return command + ["--no-sandbox"] if os.geteuid() == 0 else command


def main(browser: str, folder: str) -> None:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    profile = pathlib.Path(folder, f"{browser}-profile")
    profile.mkdir(exist_ok=True)
    address = f"http://127.0.0.1:{server.server_port}/"
    process = subprocess.Popen(browser_command(browser, profile) + [address],
                               stdout=sys.stderr, start_new_session=True,
                               env={**os.environ, "HOME": str(profile), "TMPDIR": str(profile)})
    try:
        sys.stdout.buffer.write(posted.get(timeout=280))
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
