"""The firmware of docs/plugins.md. Its throttle is linear in the stick, with HOVER at half."""

import json
import socket
import sys
from pathlib import Path

if __name__ == '__main__':
    file, host, port = sys.argv[1:]
    hover, throttle, is_armed = float(json.loads(Path(file).read_text())['HOVER']), 0, False
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.connect((host, int(port)))
        while True:
            answer = {'mode': 'DIRECT', 'armed': is_armed, 'throttles': [throttle] * 8}
            link.send(json.dumps(answer).encode())
            sticks = json.loads(link.recv(2048))['rc']
            is_armed = sticks[4] == 1
            throttle = 2 * hover * sticks[2] if is_armed else 0
