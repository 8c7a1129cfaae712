import bz2
import gzip
import io
import lzma
import socket
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from polyformula import PolyformulaError, read_csv
from polyformula.data.files import sources

TEXT = "Größe,town\n1.5,Zürich\n2.5,Bern\n"
EXPECTED = pd.DataFrame({"Größe": [1.5, 2.5], "town": ["Zürich", "Bern"]}, index=range(1, 3))


def zipped(data):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("trial.csv", data)
    return stream.getvalue()


def workbook():
    EXPECTED.to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("packed", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_the_contents_tell_the_encoding_and_the_compression(tmp_path, encoding, packed):
    path = tmp_path / "trial"
    path.write_bytes(packed(TEXT.encode(encoding)))
    for source in (path, path.as_uri(), io.BytesIO(path.read_bytes())):
        pd.testing.assert_frame_equal(read_csv(source), EXPECTED)


def test_short_utf8_is_never_taken_for_another_encoding():
    assert list(read_csv(io.BytesIO("×,x\n2,×\n".encode()), check_names=False)) == ["×", "x"]


def test_another_encoding_must_be_named():
    data = "имя,вес\nМосква,1\nКазань,2\n".encode("cp1251")
    with pytest.raises(PolyformulaError, match="fileEncoding="):
        read_csv(io.BytesIO(data))
    assert list(read_csv(io.BytesIO(data), fileEncoding="cp1251")) == ["имя", "вес"]


@pytest.mark.parametrize("packed", [gzip.compress, zipped])
def test_what_unpacks_beyond_the_limit_is_refused(monkeypatch, packed):
    monkeypatch.setattr(sources, "MAX_BYTES", 10**6)
    with pytest.raises(PolyformulaError, match="limit of 1 MB"):
        read_csv(io.BytesIO(packed(b"1,2\n" * 10**6)))


@pytest.mark.parametrize(("lost", "message"), [(0, None), (5, "cut short")])
def test_a_download_is_known_by_its_contents_and_must_be_whole(monkeypatch, lost, message):
    data = workbook()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(data) + lost))
            self.end_headers()
            self.wfile.write(data)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/trial.xlsx?raw=true"
        if message:
            with pytest.raises(PolyformulaError, match=message):
                read_csv(url)
        else:
            pd.testing.assert_frame_equal(read_csv(url), EXPECTED)


def test_a_silent_server_is_given_up_on(monkeypatch):
    monkeypatch.setattr(sources, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/trial.csv"
        with pytest.raises(PolyformulaError, match="timed out"):
            read_csv(url)


@pytest.mark.parametrize(("file", "message"), [("absent.csv", "'absent.csv'"), (3, "a path")])
def test_what_is_not_a_file_is_named(file, message):
    with pytest.raises(PolyformulaError, match=message):
        read_csv(file)


@pytest.mark.parametrize(("reader", "module", "extra"), [(read_csv, "openpyxl", "excel")])
def test_a_missing_extra_names_the_install_command(monkeypatch, reader, module, extra):
    file = io.BytesIO(workbook())
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(PolyformulaError, match=rf'pip install "\.\[{extra}\]"'):
        reader(file)
