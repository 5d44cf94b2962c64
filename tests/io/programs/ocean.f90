! Reaches MPI_Barrier through each kind of Fortran procedure, and marks a point.
module halo
  use mpi_f08
  use oddrank
  implicit none
contains
  subroutine exchange()
    call MPI_Barrier(MPI_COMM_WORLD) ! line: barrier
    call oddrank_mark("met") ! line: mark
  end subroutine
end module

subroutine advance()
  use halo
  call exchange() ! line: exchange
end subroutine

program ocean
  use mpi_f08
  call MPI_Init()
  call step() ! line: step
  call MPI_Finalize()
contains
  subroutine step()
    call advance() ! line: advance
  end subroutine
end program
