dnl The recorder takes types and constants from mpi.h and never links the MPI library.
AC_DEFUN([ODDRANK_MPI], [
  AC_ARG_VAR([MPICC], [the MPI C compiler; its MPI is the one that the recorder is built for])
  AC_ARG_VAR([MPI_CPPFLAGS], [flags that find mpi.h, if MPICC -show does not print them])
  AC_ARG_VAR([MPICXX], [the MPI C++ compiler, for tests])
  AC_ARG_VAR([MPIFC], [the MPI Fortran compiler, for tests])
  AC_ARG_VAR([MPIEXEC], [the MPI launcher, for tests])
  : "${MPICC:=mpicc}"
  dnl The companions of /opt/bin/mpicc.mpich are /opt/bin/mpicxx.mpich and so on.
  m4_foreach([pair], [[MPICXX, mpicxx], [MPIFC, mpif90], [MPIEXEC, mpiexec]], [
    : "${m4_car(pair):=$(echo "$MPICC" | sed 's,mpicc\(@<:@^/@:>@*\)$,m4_argn(2, pair)\1,')}"])
  AS_IF([test -z "$MPI_CPPFLAGS"], [
    for flag in $($MPICC -show 2>/dev/null); do
      AS_CASE([$flag], [-I*], [MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem ${flag@%:@-I}"])
    done])
  saved_cppflags=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $MPI_CPPFLAGS"
  AC_CHECK_HEADER([mpi.h], [],
    [AC_MSG_ERROR([mpi.h not found: install an MPI (libopenmpi-dev), or set MPICC or MPI_CPPFLAGS])])
  AC_CHECK_DECL([OPEN_MPI], [mpi_family=openmpi],
    [AC_CHECK_DECL([MPICH_VERSION], [mpi_family=mpich],
      [AC_MSG_ERROR([this MPI derives from neither Open MPI nor MPICH])], [@%:@include <mpi.h>])],
    [@%:@include <mpi.h>])
  CPPFLAGS=$saved_cppflags
  AC_SUBST([MPI_FAMILY], [$mpi_family])
  AC_PROG_CPP
])

dnl ODDRANK_LIBRARY_FILE(MACRO, PATH): what to give dlopen. The folders of the machine that
dnl cross-compiles mean nothing on the one that runs, and a compute node may lack the compiler's
dnl own folder, through which that names a library.
AC_DEFUN([ODDRANK_LIBRARY_FILE], [
  library_file=$2
  library_name=${library_file@%:@@%:@*/}
  AS_IF([test "$cross_compiling" = yes || test "$library_file" = "$library_name"],
    [library_file=$library_name],
    [library_file=$(cd -P "${library_file%/*}" && pwd)/$library_name])
  AC_DEFINE_UNQUOTED([$1], ["$library_file"], [A library that the recorder opens.])
])

dnl The recorder opens libunwind with dlopen, so it needs the library's name and folder.
AC_DEFUN([ODDRANK_LIBUNWIND], [
  PKG_CHECK_EXISTS([libunwind-generic], [], [AS_IF([test -z "$UNWIND_LIBS"],
    [AC_MSG_ERROR([libunwind not found: install libunwind-dev])])])
  unwind_module=libunwind-generic
  AS_IF([test "$host_cpu" = aarch64], [unwind_module="$unwind_module >= 1.7"])
  PKG_CHECK_MODULES([UNWIND], [$unwind_module], [], [AC_MSG_ERROR([$UNWIND_PKG_ERRORS
On aarch64, libunwind before 1.7 misreads code with pointer authentication: install a later one.])])
  PKG_CHECK_VAR([UNWIND_LIBDIR], [libunwind-generic], [libdir])
  AC_MSG_CHECKING([for libunwind's run-time name])
  unwind_soname=$($OBJDUMP -p "$UNWIND_LIBDIR/libunwind-generic.so" | $AWK '$[]1 == "SONAME" { print $[]2 }')
  AC_MSG_RESULT([$unwind_soname])
  AS_IF([test -z "$unwind_soname"], [AC_MSG_ERROR([no libunwind-generic.so in $UNWIND_LIBDIR])])
  ODDRANK_LIBRARY_FILE([UNWIND_LIBRARY], ["$UNWIND_LIBDIR/$unwind_soname"])
])

dnl libpfm4 is opened with dlopen too, and only when an event is named.
AC_DEFUN([ODDRANK_LIBPFM], [
  AC_CHECK_HEADER([perfmon/pfmlib.h], [], [AC_MSG_ERROR([libpfm4 not found: install libpfm4-dev])])
  ODDRANK_LIBRARY_FILE([PFM_LIBRARY], [$($CC $LDFLAGS -print-file-name=libpfm.so.4)])
])

dnl zstd is opened with dlopen too, and only for a host file.
AC_DEFUN([ODDRANK_ZSTD], [
  PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4], [], [AC_MSG_ERROR([zstd 1.4 not found: install libzstd-dev])])
  dnl The one that the tools link. Debian's pkg-config file has a wrong libdir, and the compiler
  dnl looks for a file in the folders of -B, but not in those of -L.
  zstd_folders=$(printf '%s\n' $LDFLAGS $ZSTD_LIBS | sed -n 's/^-L/-B/p')
  ODDRANK_LIBRARY_FILE([ZSTD_LIBRARY], [$($CC $zstd_folders $LDFLAGS -print-file-name=libzstd.so.1)])
])

dnl Zydis is opened with dlopen too, and only when something is watched for.
AC_DEFUN([ODDRANK_ZYDIS], [
  AC_ARG_WITH([zydis], [AS_HELP_STRING([--without-zydis], [build without watchpoints])])
  AS_IF([test "x$with_zydis" = xno], [watch_summary="off (--without-zydis)"],
        [test "$host_cpu" != x86_64], [watch_summary="off (x86_64 only)"], [
    watch_summary="off (no Zydis 4: install libzydis-dev)"
    AC_CHECK_DECL([ZydisDecoderDecodeFull], [
      zydis_file=$($CC $LDFLAGS -print-file-name=libZydis.so)
      zydis_soname=$($OBJDUMP -p "$zydis_file" | $AWK '$[]1 == "SONAME" { print $[]2 }')
      AS_IF([test -n "$zydis_soname"], [watch_summary=on])], [], [@%:@include <Zydis/Zydis.h>])])
  AS_IF([test "$watch_summary" = on], [
    AC_DEFINE([HAVE_WATCH], [1], [Whether watchpoints are built.])
    ODDRANK_LIBRARY_FILE([ZYDIS_LIBRARY], ["${zydis_file%/*}/$zydis_soname"])])
  AM_CONDITIONAL([WATCH], [test "$watch_summary" = on])
])

AC_DEFUN([ODDRANK_TOOLS], [
  AC_ARG_ENABLE([tools], [AS_HELP_STRING([--disable-tools], [build the recorder alone])])
  AS_IF([test "x$enable_tools" = xno], [tools_summary="off (--disable-tools)"], [
    tools_summary=on
    PKG_CHECK_MODULES([OFFLINE], [glib-2.0 >= 2.66 gio-2.0 libcgraph libgvc libdw libelf jansson libzstd >= 1.4], [],
      [AC_MSG_ERROR([$OFFLINE_PKG_ERRORS
Install libglib2.0-dev, libgraphviz-dev, libdw-dev, libjansson-dev and libzstd-dev, or pass --disable-tools.])])
    OFFLINE_CFLAGS=$(echo " $OFFLINE_CFLAGS" | sed 's/ -I/ -isystem /g')
    AC_CHECK_LIB([cgraph], [agreadline],
      [AC_DEFINE([HAVE_AGREADLINE], [1], [Whether cgraph keeps a line count.])], [], [$OFFLINE_LIBS])
    AC_CHECK_LIB([stdc++], [__cxa_demangle], [OFFLINE_LIBS="$OFFLINE_LIBS -lstdc++ -lm"],
      [AC_MSG_ERROR([libstdc++, which demangles C++ names, not found: install g++])])])
  AM_CONDITIONAL([TOOLS], [test "x$enable_tools" != xno])
])

dnl oddrank-reduce is the one program that links the MPI library.
AC_DEFUN([ODDRANK_REDUCE], [
  AC_MSG_CHECKING([whether $MPICC links MPI programs])
  saved_cc=$CC
  CC=$MPICC
  AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@include <mpi.h>], [return MPI_Init(0, 0);])],
    [mpi_links=yes], [mpi_links=no])
  CC=$saved_cc
  AC_MSG_RESULT([$mpi_links])
  AS_IF([test "$tools_summary $mpi_links" = "on no"],
    [tools_summary="on, but for oddrank-reduce ($MPICC cannot link)"])
  AM_CONDITIONAL([REDUCE], [test "$mpi_links" = yes])
])

dnl Only the offline code: a preloaded library or a Valgrind tool cannot bring the run-time along.
AC_DEFUN([ODDRANK_SANITIZERS], [
  AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build the offline code with ASan and UBSan])])
  AC_ARG_VAR([SANITIZER_CFLAGS], [more flags for the code that --enable-sanitizers instruments])
  AS_IF([test "x$enable_sanitizers" = xyes], [
    OFFLINE_CFLAGS="$OFFLINE_CFLAGS -fsanitize=address,undefined,float-cast-overflow"
    OFFLINE_CFLAGS="$OFFLINE_CFLAGS -fno-sanitize-recover=all -fno-omit-frame-pointer $SANITIZER_CFLAGS"
    tools_summary="$tools_summary, with sanitizers"])
])

AC_DEFUN([ODDRANK_TEST_TOOLS], [
  AC_PATH_PROG([BATS], [bats])
  PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
  AS_IF([test "$have_cmocka" = no], [tests_summary="off (no cmocka: install libcmocka-dev)"],
        [test -z "$BATS"], [tests_summary="units only (no bats: install bats)"],
        [test "x$enable_tools" = xno], [tests_summary="units only (--disable-tools)"],
        [tests_summary=on])
  AM_CONDITIONAL([UNIT_TESTS], [test "$have_cmocka" = yes])
  AM_CONDITIONAL([END_TO_END_TESTS], [test "$tests_summary" = on])
  AS_IF([$MPIFC --version >/dev/null 2>&1], [fortran_summary="on ($MPIFC)"],
    [fortran_summary="off ($MPIFC does not run; Fortran programs are recorded all the same)"
     MPIFC=])
])
