#!/bin/sh
# The archive's `run`. It uses no program but the Node beside it.
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac

# Containers get NVIDIA's driver mounted here, where no loader looks.
nvidia=/usr/local/nvidia
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib:$nvidia/lib64"
export XDG_DATA_DIRS="${XDG_DATA_DIRS:-/usr/local/share:/usr/share}:$nvidia/share"
export __EGL_VENDOR_LIBRARY_DIRS="${__EGL_VENDOR_LIBRARY_DIRS:-/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d}:$nvidia/share/glvnd/egl_vendor.d"

exec "$here/bin/node" "$here/bench/main.js" "$@"
