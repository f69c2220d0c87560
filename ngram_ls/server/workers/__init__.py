"""Worker processes for the jobs that would block a keystroke. Nothing here imports pygls."""
