#!/usr/bin/env bats
load ../common
load helpers
