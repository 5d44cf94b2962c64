ACLOCAL_AMFLAGS = -I m4

SUBDIRS = plugin pmpi
if TOOLS
SUBDIRS += graphs tools
endif
SUBDIRS += examples tests bench

EXTRA_DIST = CHANGELOG.md HACKING.md .clang-format .clang-tidy LICENSE README.md autogen.sh docs quickstart tests/lint.sh

.PHONY: bench
bench: all
	$(MAKE) -C bench bench
