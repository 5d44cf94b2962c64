#!/usr/bin/env bats
# For `make installcheck`.
load ../common

@test "the module file gives the commands, the manuals and pkg-config's flags" {
    command -v modulecmd >/dev/null || skip "Environment Modules is not installed"
    PATH=${PATH//"$BUILD_DIR/tools:"/}
    eval "$(MODULEPATH=$DATADIR/modulefiles modulecmd bash load "oddrank/$VERSION")"
    [[ $(command -v oddrank) == "$BINDIR/oddrank" ]]
    [[ $(pkg-config --modversion oddrank) == "$VERSION" ]]
    [[ $(man -w oddrank-run) == "$DATADIR"/man/man1/oddrank-run.1 ]]
    [[ $MANPATH == *: || $MANPATH == *::* ]]
}

@test "a moved installation's module file and pkg-config file lead to its own files" {
    command -v modulecmd >/dev/null || skip "Environment Modules is not installed"
    make -s -C "$BUILD_DIR/plugin" install-data-am DESTDIR="$PWD/moved" >/dev/null
    make -s -C "$BUILD_DIR/pmpi" install DESTDIR="$PWD/moved" >/dev/null 2>&1
    make -s -C "$BUILD_DIR/tools" install DESTDIR="$PWD/moved" >/dev/null 2>&1
    mkdir linked copied
    ln -s "$PWD/moved$DATADIR/modulefiles/oddrank/$VERSION" linked/oddrank
    cp linked/oddrank copied
    load_from() { eval "$(MODULEPATH=$1 modulecmd bash load oddrank)"; }
    for modules in "$PWD/moved$DATADIR/modulefiles" "$PWD/linked"; do
        (
            load_from "$modules"
            [[ $(command -v oddrank) == "$PWD/moved$BINDIR/oddrank" ]]
            [[ $(realpath -e "$(pkg-config --variable=preload oddrank)") == "$PWD"/moved/* ]]
            [[ $(realpath -e "$(pkg-config --variable=fortran_module oddrank)") == "$PWD"/moved/* ]]
        )
    done
    load_from "$PWD/copied"
    [[ $(command -v oddrank) == "$BINDIR/oddrank" ]]
}
