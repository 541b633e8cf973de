"""Readers for spreadsheets: XLSX, XLS, ODS, CSV and TSV."""
