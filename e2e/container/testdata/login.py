"""A command-line login with PKCE, and a provider for it on the port given. It prints the token that it gets."""

import base64
import hashlib
import html
import secrets
import sys
import threading
import webbrowser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import urlopen

challenges, callbacks = {}, Queue()


def challenge_of(verifier):
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query, body = dict(parse_qsl(url.query)), ""
        if url.path == "/authorize":
            code = secrets.token_urlsafe()
            challenges[code] = query["code_challenge"]
            back = query["redirect_uri"] + "?" + urlencode({"code": code, "state": query["state"]})
            body = f'<a href="{html.escape(back)}">Sign in</a>'
        elif url.path == "/callback":
            callbacks.put(query)
        elif url.path == "/token" and challenges.pop(query["code"]) == challenge_of(query["code_verifier"]):
            body = "signed in"
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def serve(port):
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


provider, callback = f"http://localhost:{serve(int(sys.argv[1]))}", f"http://127.0.0.1:{serve(int(sys.argv[2]))}/callback"
verifier, state = secrets.token_urlsafe(32), secrets.token_urlsafe()
request = {"redirect_uri": callback, "state": state, "code_challenge": challenge_of(verifier), "code_challenge_method": "S256"}
assert webbrowser.open(f"{provider}/authorize?{urlencode(request)}")
answer = callbacks.get(timeout=60)
assert answer["state"] == state
print(urlopen(f"{provider}/token?{urlencode({'code': answer['code'], 'code_verifier': verifier})}").read().decode())
