if END_TO_END_TESTS
SUBDIRS = io compare cstg classic recorder report diagnosis run sample values sharing
SUBDIRS += export merge html pinned site
SUBDIRS += storage harmless fuzz bugs python
if EXACT
SUBDIRS += exact functions
endif
if WATCH
SUBDIRS += waste
endif
endif

EXTRA_DIST = checks.bash ordinary-user.sh aarch64.sh common.bash lint-page.sh layers.sh ports
