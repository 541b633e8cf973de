"""Readers for DOCX, PPTX and ODT, and the code that the spreadsheet readers share with them."""
