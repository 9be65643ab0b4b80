"""The tables that the command reads and writes."""
