"""OpenSearch dressed as Elasticsearch, so that the official client can be tested on a real node.

It adds the product header and maps the media types. No path, parameter or body is translated.
"""

import re
from dataclasses import replace

from tests.relay.server import forward

_VENDOR_TYPE = re.compile(r"application/vnd\.elasticsearch\+([\w-]+); compatible-with=8")
_VENDOR_JSON = "application/vnd.elasticsearch+json;compatible-with=8"


def as_elasticsearch(url, request):
    plain = {
        name: _VENDOR_TYPE.sub(r"application/\1", value) for name, value in request.headers.items()
    }
    response = forward(url, replace(request, headers=plain))
    headers = response.headers | {"x-elastic-product": "Elasticsearch"}
    if plain.get("accept") != request.headers.get("accept") and "json" in headers["content-type"]:
        headers["content-type"] = _VENDOR_JSON
    return replace(response, headers=headers)
