from table_files import write

__all__ = ["write"]
