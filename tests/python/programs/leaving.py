"""Uses what the recorder stands in front of, with no MPI, and ends as the argument says."""
import gc
import sys


class Done(SystemExit):
    pass


def load():
    return {}["viscosity"]  # load


for arguments in [(), (0,), ("text",), ((1, 2),), (1, 2)]:
    try:
        sys.exit(*arguments)
    except (SystemExit, TypeError) as error:
        print(repr(error), len(gc.get_referents(error.__traceback__)))
print(Done(4).code, SystemExit(5, 6).code)

if sys.argv[1] == "exit":
    sys.exit(3)  # exit
if sys.argv[1] == "silent":
    sys.excepthook = lambda *_: None
try:
    load()
finally:
    print("over")
