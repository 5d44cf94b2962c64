AC_PREREQ([2.69])
AC_INIT([oddrank], [0.1.0])
AC_CONFIG_SRCDIR([plugin/record/format.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AS_CASE([$host], [x86_64-*linux*|aarch64-*linux*], [],
  [AC_MSG_ERROR([oddrank runs on Linux, on x86_64 and aarch64; this is $host])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
PROJECT_CFLAGS="-std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "x$enable_werror" = xyes], [PROJECT_CFLAGS="$PROJECT_CFLAGS -Werror"])
AC_SUBST([PROJECT_CFLAGS])
AC_SUBST([PROJECT_CPPFLAGS], ['-D_GNU_SOURCE -I$(top_srcdir) -I$(top_builddir)'])

ODDRANK_MPI
ODDRANK_LIBUNWIND
ODDRANK_LIBPFM
ODDRANK_ZSTD
AC_CHECK_DECL([XXH3_64bits_update], [],
  [AC_MSG_ERROR([xxHash 0.8 not found: install libxxhash-dev])], [#include <xxhash.h>])
ODDRANK_ZYDIS
ODDRANK_TOOLS
ODDRANK_SANITIZERS
ODDRANK_REDUCE
ODDRANK_VALGRIND
ODDRANK_TEST_TOOLS

AC_CONFIG_FILES([
  Makefile
  bench/Makefile
  examples/Makefile
  graphs/Makefile
  plugin/Makefile
  plugin/classic/Makefile
  plugin/exact/Makefile
  pmpi/Makefile
  tests/Makefile
  tests/classic/Makefile
  tests/compare/Makefile
  tests/run/Makefile
  tests/environment.bash
  tests/exact/Makefile
  tests/export/Makefile
  tests/functions/Makefile
  tests/fuzz/Makefile
  tests/cstg/Makefile
  tests/storage/Makefile
  tests/harmless/Makefile
  tests/merge/Makefile
  tests/html/Makefile
  tests/pinned/Makefile
  tests/python/Makefile
  tests/recorder/Makefile
  tests/io/Makefile
  tests/report/Makefile
  tests/bugs/Makefile
  tests/sample/Makefile
  tests/sharing/Makefile
  tests/site/Makefile
  tests/values/Makefile
  tests/diagnosis/Makefile
  tests/waste/Makefile
  tools/Makefile
])
AC_OUTPUT

AC_MSG_NOTICE([oddrank $PACKAGE_VERSION
  Prefix:         $prefix
  MPI:            $mpi_family ($MPICC)
  Offline tools:  $tools_summary
  Watchpoints:    $watch_summary
  Exact engine:   $exact_summary
  Fortran tests:  $fortran_summary
  Tests:          $tests_summary])
