//! Processes, system calls, grants and scheduling.
