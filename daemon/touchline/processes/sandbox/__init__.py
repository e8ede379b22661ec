"""Confining a program with bubblewrap.

`child` starts one from outside. `mounts` decides what it can see, and `seccomp` what it can ask
of the kernel. `init` is the first process inside.
"""
