! As cases.c, for a module's array, allocated ones, a local one and a derived type.
#ifdef FIXED
#define UNUSED 8
#else
#define UNUSED 0
#endif
module data
  use omp_lib
  implicit none
  integer, parameter :: steps = 200000000
  integer(8) :: counts(1 + UNUSED, 0:1)
  type queue
    integer(8) :: head
    integer(8) :: gap(UNUSED)
    integer(8) :: tail
  end type
contains
  subroutine reserve(array, rows)
    integer(8), allocatable :: array(:, :)
    integer :: rows
    allocate(array(rows, 0:1))
  end subroutine

  subroutine fill(array, rows)
    integer :: rows, i, k, me
    integer(8), volatile :: array(rows + UNUSED, 0:1)
    !$omp parallel num_threads(2) private(i, k, me)
    me = omp_get_thread_num()
    do i = 1, steps / rows
      do k = 1, rows
        array(k, me) = array(k, me) + 1
      end do
    end do
    !$omp end parallel
  end subroutine

  subroutine on_stack()
    integer(8) :: own(1 + UNUSED, 0:1)
    own = 0
    call fill(own, 1)
  end subroutine

  subroutine advance(ends)
    type(queue), volatile :: ends
    integer :: i, me
    !$omp parallel num_threads(2) private(i, me)
    me = omp_get_thread_num()
    do i = 1, steps
      if (me == 0) then
        ends%head = ends%head + 1
      else
        ends%tail = ends%tail + 1
      end if
    end do
    !$omp end parallel
  end subroutine
end module

program cases
  use data
  implicit none
  integer(8), allocatable :: other(:, :), array(:, :)
  type(queue), allocatable :: ends
  character(32) :: name
  call get_command_argument(1, name)
  call reserve(other, 100)
  select case (name)
  case ('module_counts')
    call fill(counts, 1)
  case ('allocated_counts')
    call reserve(array, 1 + UNUSED)
    call fill(array, 1)
  case ('allocated_parts')
    do
      allocate(array(8 + UNUSED, 0:1))
      if (mod(loc(array), 64) /= 0) exit
      call move_alloc(array, other)
    end do
    call fill(array, 8)
  case ('local_counts')
    call on_stack()
  case ('type_fields')
    allocate(ends)
    call advance(ends)
  case default
    stop 2
  end select
end program
