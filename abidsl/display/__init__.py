"""Columns of text and pictures of bytes, which reports and reference pages share."""
