"""One module for each defect of the stack. Its test fails once the defect is gone."""
