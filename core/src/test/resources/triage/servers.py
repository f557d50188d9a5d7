"""Servers on the sandbox's own loopback that fail in one way each. Nothing listens on port 9."""
import http.server
import socket
import ssl
import struct
import subprocess
import threading


def answering(port, status, tls=False):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("WWW-Authenticate", 'Basic realm="cases"')
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_CONNECT = do_POST = do_GET

    server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler)
    if tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("cert.pem", "key.pem")
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever).start()


def resetting(port):
    server = socket.create_server(("127.0.0.1", port))
    while True:
        client, _ = server.accept()
        client.recv(65536)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.close()


subprocess.run(
    "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -config /dev/null -keyout key.pem -out cert.pem".split(),
    check=True,
)
answering(8200, 200)
answering(8401, 401)
answering(8407, 407)
answering(8503, 503)
answering(8443, 200, tls=True)
silent = socket.create_server(("127.0.0.1", 8408))
resetting(8444)
