"""A service that claims 100. It dies after its read if a given file exists.

With a second argument, its first refusal makes that file.
"""
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


def redis(*command: str) -> bytes:
    url = os.environ["REDIS_URL"]
    return subprocess.check_output(["redis-cli", "-u", url, *command])


class Claims(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        balance = int(redis("GET", "6602"))
        if os.path.exists(sys.argv[1]):
            print("out of luck", file=sys.stderr, flush=True)
            os._exit(1)
        if balance < 100 and len(sys.argv) > 2:
            open(sys.argv[1], "w").close()
        if balance >= 100:
            redis("SET", "6602", str(balance - 100))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"approved" if balance >= 100 else b"refused")


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Claims).serve_forever()
