"""Files and records, read into Documents. A format's module is imported when it is first needed."""

from indexer.readers.fields import DEFAULT_FIELDS, Fields
from indexer.readers.files import read_documents, read_files, read_upload
from indexer.readers.input import Unreadable
from indexer.readers.records import document_from_record, record_from_document

__all__ = [
    "DEFAULT_FIELDS",
    "Fields",
    "Unreadable",
    "document_from_record",
    "read_documents",
    "read_files",
    "read_upload",
    "record_from_document",
]
