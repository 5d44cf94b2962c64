import sys
from marks import mark
sys.setrecursionlimit(10000)
def descend(depth):
    return descend(depth - 1) if depth else mark()
descend(int(sys.argv[1]))
