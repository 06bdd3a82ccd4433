"""Files and folders that are written atomically, progress bars, and executors."""
