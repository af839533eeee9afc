#!/bin/sh
# The node's users cannot write to cgroups, and containerd has no option that passes this flag.
exec @PACKAGES@/bin/crun --cgroup-manager=disabled "$@"
