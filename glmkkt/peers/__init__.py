"""Other libraries' fits, read as our problems. No peer library is ever imported here."""
