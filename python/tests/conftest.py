from mirror import mirror, server

__all__ = ["mirror", "server"]
