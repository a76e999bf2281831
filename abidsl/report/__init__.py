"""Layouts for people and for programs: tables, pictures, JSON and decoded buffers."""
