"""The errors that users see. Each message gives the cause and the way out."""


class KeytermsError(Exception):
    """Printed without a traceback; the command exits with `exit_code`."""

    exit_code = 1


class UsageError(KeytermsError):
    """A wrong call or setting."""

    exit_code = 2


class InputError(KeytermsError):
    """A file, record or document that cannot be used."""


class FormatError(KeytermsError):
    """Something that we stored is damaged, or of a newer format than this release reads."""


class ClusterError(KeytermsError):
    """The cluster is unreachable, or refused a request."""
