"""The study of quantities: real tables, planted gross errors, and robust regression as peers."""
