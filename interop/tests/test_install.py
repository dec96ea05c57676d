"""The library as others take it: installed or fetched, with the examples of docs/ built on it and run against NiFi."""

import os
import random
import re
import shlex
import shutil
import subprocess
import time
from contextlib import closing

import pytest

from harness import FlowFile, wait_until
from harness.process import Process
from harness.programs import REPOSITORY

EXAMPLES = REPOSITORY / "docs/examples"
JOBS = str(len(os.sched_getaffinity(0)))
GREETINGS = {"hello": "Hello from C++", "hello_c": "Hello from C", "event_loop": "Hello from Asio"}


def run(*command, env=None, timeout=280):
    env = os.environ | {name: str(value) for name, value in (env or {}).items()}
    result = subprocess.run(list(map(str, command)), env=env, capture_output=True, timeout=timeout, check=False)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")[-6000:]
    return os.fsdecode(result.stdout)


def without(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]


def build(source, folder, *options, env=None, timeout=280):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options, env=env)
    run("cmake", "--build", folder, "--parallel", JOBS, env=env, timeout=timeout)


def needed_by(program):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", program))


def assert_greets(program, nifi, env=None):
    echo = nifi.echo()
    output = run(program, nifi.url, echo.input.name, echo.output.name, env=env)
    assert output == f"hello.txt: {GREETINGS[program.name]}\n"
    assert echo.queued() == 0


@pytest.fixture(scope="module")
def prefix(programs, tmp_path_factory):
    """An installed copy, moved after it was installed."""
    folder = tmp_path_factory.mktemp("install")
    for component in ("library", "cli", "bridge"):
        run("cmake", "--install", programs.build_dir, "--prefix", folder / "first", "--component", component)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def lib(prefix):
    (library,) = prefix.rglob("libs2s.so")
    return library.parent


@pytest.fixture(scope="module")
def flags(programs):
    """A library with sanitizers in it needs them in the program too."""
    sanitizers = re.search(r"^S2S_SANITIZE:\w+=(.*)", (programs.build_dir / "CMakeCache.txt").read_text(), re.M)[1]
    return ["-Wall", "-Wextra", "-Wpedantic", "-Werror", *([f"-fsanitize={sanitizers}"] if sanitizers else [])]


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_find_package(nifi, prefix, flags, tmp_path, static):
    # The shared library must need no other package, and Boost only serves the example for Asio.
    options = ["-DLINK_STATICALLY=ON"] if static else without("OpenSSL", "ZLIB", "Boost")
    compiler_flags = dict.fromkeys(["CFLAGS", "CXXFLAGS"], shlex.join(flags))
    build(EXAMPLES, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", *options, env=compiler_flags)
    for name in ["hello", "hello_c", *(["event_loop"] if static else [])]:
        assert any(library.startswith("libs2s.so") for library in needed_by(tmp_path / name)) != static
        assert_greets(tmp_path / name, nifi)

    echo, content = nifi.echo(), random.Random(1).randbytes(5_000_000)
    (tmp_path / "large").write_bytes(content)
    output = run(tmp_path / "stream_c", nifi.url, echo.input.name, echo.output.name, tmp_path / "large")
    assert (os.fsencode(output) == content, echo.queued()) == (True, 0)


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_pkg_config(nifi, lib, flags, tmp_path, static):
    query = ["pkg-config", "--cflags", "--libs", *(["--static"] if static else []), "s2s"]
    found = shlex.split(run(*query, env={"PKG_CONFIG_PATH": lib / "pkgconfig"}))
    if static:
        found[found.index("-ls2s")] = "-l:libs2s.a"
    run("cc", "-std=c99", *flags, EXAMPLES / "hello.c", *found, "-o", tmp_path / "hello_c")
    run("c++", "-std=c++20", *flags, EXAMPLES / "hello.cpp", *found, "-o", tmp_path / "hello")
    for name in ("hello", "hello_c"):
        assert_greets(tmp_path / name, nifi, env={} if static else {"LD_LIBRARY_PATH": lib})


def test_the_shared_library_has_a_version_and_exports_what_is_public(prefix, lib):
    version = run(prefix / "bin/s2s", "--version").split()[-1]
    assert (lib / "libs2s.so").resolve().name == f"libs2s.so.{version}"
    assert f"soname: [libs2s.so.{version.rpartition('.')[0]}]" in run("readelf", "--dynamic", lib / "libs2s.so")

    listing = run("nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", lib / "libs2s.so")
    exported = set(listing.splitlines())
    declared = set(re.findall(r"\b(s2s_\w+)\(", (prefix / "include/s2s/s2s.h").read_text()))
    assert {symbol for symbol in exported if symbol.startswith("s2s_")} == declared

    public = re.compile(r"(typeinfo for |typeinfo name for |vtable for )?s2s::(?!core::|c_api::|\w+::State::)")
    assert [symbol for symbol in exported - declared if not public.match(symbol) or "boost::" in symbol] == []


def test_a_windowed_job_that_is_killed_misses_no_record(nifi, prefix, flags, tmp_path):
    build(EXAMPLES / "stream", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", env={"CXXFLAGS": shlex.join(flags)})
    logs, levels = nifi.echo(), nifi.echo()
    logs.put(FlowFile(b"line", {"log.level": "ERROR" if number % 4 == 0 else "INFO"}) for number in range(400))

    def start():
        # The window outlasts the test, so only a stop makes it fire.
        command = [tmp_path / "log_levels", nifi.url, logs.output.name, levels.input.name, str(2**31 - 1)]
        return Process(command, tmp_path / "job.log", {})

    def wait_until_held(job):
        job.wait_until(logs.is_all_held, "the job to hold every log", interval=0.2)
        time.sleep(3)  # NiFi holds a FlowFile a moment before the job has it

    def counted():
        results = [each for each in levels.take_batch() if "count.INFO" in each.attributes]
        return [(each.content, each.attributes["count.ERROR"], each.attributes["count.INFO"]) for each in results]

    with closing(start()) as job:
        wait_until_held(job)
    wait_until(lambda: not logs.is_all_held(), "NiFi to take the logs back", 90, interval=0.2)
    assert (logs.queued(), counted()) == (400, [])

    with closing(start()) as job:
        wait_until_held(job)
        assert job.terminate() == 0
    assert (logs.queued(), counted()) == (0, [(b"ERROR,WARN,INFO,DEBUG", "100", "300")])


def test_the_installed_bridge_runs(prefix):
    config = REPOSITORY / "interop/demo/bridge.yaml"
    env = {"NIFI_URL": "http://localhost:1", "KAFKA_BROKERS": "localhost:1"}
    assert run(prefix / "bin/s2s-bridge", "check", config, env=env) == f"{config}: 2 routes, no faults\n"


def test_each_header_stands_alone_and_only_the_adapter_needs_boost(prefix):
    for header in (prefix / "include/s2s").rglob("*.h*"):
        if header.name != "asio.hpp":
            read = run("c++", "-std=c++20", "-fsyntax-only", "-MD", "-MF-", f"-I{prefix}/include", "-xc++", header)
            assert "/boost/" not in read
            assert "/openssl/" not in read


@pytest.mark.timeout(900)
def test_fetch_content_takes_the_library_alone(nifi, tmp_path):
    # Whatever else the repository has, the library must build without it.
    origin = tmp_path / "origin"
    for folder in ("cmake", "s2s"):
        shutil.copytree(REPOSITORY / folder, origin / folder)
    shutil.copy(REPOSITORY / "CMakeLists.txt", origin)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=The library")

    # pkg-config is what finds librdkafka. CMake's own FindOpenSSL breaks if the package is disabled like the others.
    lacking = [*without("CLI11", "GTest"), "-DPKG_CONFIG_EXECUTABLE=/bin/false", "-DS2S_USE_ISAL=OFF"]
    options = [f"-DREPOSITORY={origin.as_uri()}", *lacking]
    cache = {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CCACHE_BASEDIR": tmp_path}
    build(EXAMPLES / "fetch_content", tmp_path / "build", *options, env=cache, timeout=800)

    assert not re.search("kafka|gtest", (tmp_path / "build/build.ninja").read_text(), re.I)
    assert_greets(tmp_path / "build/hello", nifi)
