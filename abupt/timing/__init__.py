"""What `abupt.benchmark` measures. It needs no VTK and no data, and runs on Python 3.12 too."""
