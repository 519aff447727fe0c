"""Print who speaks, from the events of `castline live SOURCE --serve PORT` in another terminal.

python examples/listen.py ws://127.0.0.1:PORT/
"""

import json
import sys

from websockets.sync.client import connect

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with connect(sys.argv[1], proxy=None) as messages:
        for event in map(json.loads, messages):
            print(f"{event['time']:7.2f} s  {event['person'] or '(silence)'}")
