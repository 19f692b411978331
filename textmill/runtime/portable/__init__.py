"""The source files of a portable export. They import nothing from textmill."""
