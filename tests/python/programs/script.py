"""Uses buffers, pickled objects and a new communicator through mpi4py."""
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
values = array("d", [world.rank + 1.0] * 4)
for _ in range(3):
    world.Allreduce(MPI.IN_PLACE, values)
answer = world.sendrecv({"from": world.rank}, dest=1 - world.rank)
alone = world.Split(world.rank)
alone.Barrier()
alone.Free()
try:
    world.Ssend(values, dest=12345)
except MPI.Exception as error:
    refused = error.Get_error_class() == MPI.ERR_RANK
if world.rank == 0:
    print(values[0], answer, refused)
