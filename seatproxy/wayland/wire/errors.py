"""The error that ends a connection, and its codes."""

# wl_display.error codes
INVALID_OBJECT, INVALID_METHOD, NO_MEMORY, IMPLEMENTATION = range(4)


class ProtocolError(Exception):
    """The peer broke the protocol, or went past one of our limits."""

    def __init__(self, reason: str, code: int = INVALID_METHOD) -> None:
        super().__init__(reason)
        self.code = code
