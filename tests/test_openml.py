"""scikit-learn's own loader, against a stand-in for OpenML on this machine."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sklearn.datasets import _openml

from skewbench.data.parsing.columns import ColumnReader
from skewbench.data.parsing.labels import read_labels
from skewbench.data.readers.load_table import load_table
from skewbench.errors import UserError
from skewbench.study.entries import Dataset

ATTRIBUTES = {"row": "numeric", "x": "numeric", "flag": "{0,1}", "zone": "{NA,EU}", "y": "{no,yes}"}
DENSE = "1,0.5,1,NA,no\n2,?,0,EU,yes\n3,2.5,0,NA,no\n"
SPARSE = "{0 1,1 0.5,2 1}\n{0 2,1 ?,3 EU,4 yes}\n{0 3,1 2.5}\n"


def pages(address, number, rows, form):
    declared = "".join(f"@attribute {name} {kind}\n" for name, kind in ATTRIBUTES.items())
    content = f"@relation r\n{declared}@data\n{rows}"
    description = {
        "name": "d",
        "version": "1",
        "description": "",
        "status": "active",
        "format": form,
        "url": f"{address}/file/{number}",
        "md5_checksum": hashlib.md5(content.encode()).hexdigest(),
    }
    if form == "ARFF":
        description["default_target_attribute"] = "y"
    features = [
        {
            "index": str(index),
            "name": name,
            "data_type": "nominal" if "{" in kind else kind,
            "is_target": json.dumps(name == "y"),
            "is_ignore": "false",
            "is_row_identifier": json.dumps(name == "row"),
            "number_of_missing_values": "0",
        }
        for index, (name, kind) in enumerate(ATTRIBUTES.items())
    ]
    qualities = [{"name": "NumberOfInstances", "value": "3"}]
    return {
        f"/file/{number}": content,
        f"/info/{number}": json.dumps({"data_set_description": description}),
        f"/features/{number}": json.dumps({"data_features": {"feature": features}}),
        f"/qualities/{number}": json.dumps({"data_qualities": {"quality": qualities}}),
    }


@pytest.fixture
def served(tmp_path, monkeypatch):
    site = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in site else 503)
            self.end_headers()
            self.wfile.write(site.get(self.path, "").encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        site |= pages(address, 1, DENSE, "ARFF") | pages(address, 2, SPARSE, "Sparse_ARFF")
        for part in ("info", "features", "qualities"):
            monkeypatch.setattr(_openml, f"_DATA_{part.upper()}", f"{address}/{part}/{{}}")
        monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield site
        server.shutdown()


def load(number, **keys):
    spec = Dataset(use=f"openml:{number}", **keys)
    table, target, _ = load_table(spec, None)
    labels = read_labels(table.cells[target], spec, "d")
    columns = ColumnReader(table, spec).read_all([name for name in table.cells if name != target])
    return [labels.names[code] for code in labels.y], {column.name: column for column in columns}


@pytest.mark.parametrize("number", [1, 2], ids=["dense", "sparse"])
def test_nominal_attributes_are_as_declared(served, number):
    labels, columns = load(number)
    assert labels == ["no", "yes", "no"]
    assert {name: (c.kind, str(c.values.tolist())) for name, c in columns.items()} == {
        "x": ("numeric", "[0.5, nan, 2.5]"),
        "flag": ("categorical", "[1.0, 0.0, 0.0]"),
        "zone": ("categorical", "[1.0, 0.0, 1.0]"),
    }


@pytest.mark.parametrize("target", ["flag", 1, -3])
def test_another_target_leaves_out_the_default_one(served, target):
    labels, columns = load(1, target=target)
    assert (labels, columns["y"].kind) == (["1", "0", "0"], "dropped")
    assert load(1, target=target, keep=["y"])[1]["y"].kind == "categorical"


@pytest.mark.filterwarnings("ignore:A network error")
def test_the_cache_serves_when_the_site_is_down(served, monkeypatch):
    monkeypatch.setattr(_openml.time, "sleep", lambda _: None)
    labels, _ = load(1)
    served.clear()
    assert load(1)[0] == labels
    with pytest.raises(UserError, match="offline"):
        load(2)
