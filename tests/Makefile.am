if END_TO_END_TESTS
SUBDIRS = records compare graphs classic recorder report verdict diagnosis sampling values sharing
SUBDIRS += export merge html pinned site
SUBDIRS += hard harmless fuzz
if EXACT
SUBDIRS += exact functions
endif
if WATCH
SUBDIRS += waste
endif
endif

EXTRA_DIST = checks.bash ordinary-user.sh aarch64.sh common.bash lint-page.sh layers.sh ports
