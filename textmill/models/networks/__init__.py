"""One network a module. A task lists those that it can use in its `spec`."""
