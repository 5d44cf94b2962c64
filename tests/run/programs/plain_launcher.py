"""plain_launcher.py RANKS COMMAND...: sets RANK and WORLD_SIZE, and ends all if one fails, as torchrun does."""
import os
import subprocess
import sys

size = sys.argv[1]
settings = dict(os.environ, WORLD_SIZE=size, TORCHELASTIC_RUN_ID="none")
ranks = [subprocess.Popen(sys.argv[2:], env=dict(settings, RANK=str(rank))) for rank in range(int(size))]
if any(os.wait()[1] for _ in ranks):
    for rank in ranks:
        rank.terminate()
        rank.wait()
    sys.exit(1)
