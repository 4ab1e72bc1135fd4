"""The manual's lists are whole, and name nothing that is gone. Usage: references_test.py COMMAND"""
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = sys.argv.pop(1)


def read(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")


def find(pattern: str, text: str) -> set[str]:
    return set(re.findall(pattern, text, re.MULTILINE))


def find_in_files(pattern: str, *globs: str) -> set[str]:
    return find(pattern, "\n".join(read(str(file)) for glob in globs for file in ROOT.glob(glob)))


def help_text(*subcommand: str) -> str:
    return subprocess.check_output([COMMAND, *subcommand, "--help"], text=True)


def flags_in_help(*subcommand: str) -> set[str]:
    return {flag for names in find(r"^  (-\S+)", help_text(*subcommand)) for flag in names.split(",")}


def flags_in_man_page() -> dict[str, set[str]]:
    """The flags that head a paragraph, by subcommand. The command's own are under OPTIONS."""
    parts = re.split(r"^\.S[HS] (?:aqlprof )?(\w+)", read("docs/aqlprof.1").replace(r"\-", "-"), flags=re.M)
    return {title: find(r"(?<= )-[\w-]+", " ".join(find(r"^\.TP\n(.*)", body)))
            for title, body in zip(parts[1::2], parts[2::2])}


class ManPage(unittest.TestCase):
    def test_has_the_flags_of_the_command(self) -> None:
        self.assertEqual(flags_in_man_page()["OPTIONS"], flags_in_help())

    def test_has_every_subcommand_with_its_flags(self) -> None:
        documented = {title: flags for title, flags in flags_in_man_page().items() if title.islower()}
        self.assertEqual(set(documented), find(r"^  (\w+)", help_text().split("Subcommands:")[1]))
        for subcommand, flags in documented.items():
            with self.subTest(subcommand):
                self.assertEqual(flags | {"-h", "--help"}, flags_in_help(subcommand))


class Pages(unittest.TestCase):
    def test_install_has_our_cmake_and_environment_variables(self) -> None:
        cmake = find_in_files(r"^(?:option\(|find_program\(|set\((?=.* CACHE ))(AQLPROF\w+)",
                              "CMakeLists.txt", "cmake/*")
        environment = find_in_files(r'"(AQLPROF(?:ILE)?_\w+)"', "src/**/*.h", "src/**/*.c", "src/**/*.cpp")
        self.assertEqual(find(r"`(AQLPROF\w+)", read("docs/install.md")), cmake | environment)

    def test_api_has_every_header(self) -> None:
        headers = {f"{file.parent.name}/{file.name}" for file in ROOT.glob("include/*/*")}
        self.assertEqual(find(r"\{doxygenfile\} (\S+)", read("docs/api.md")), headers)

    def test_architecture_has_every_folder(self) -> None:
        folders = {str(file.parent.relative_to(ROOT)) for file in ROOT.glob("src/**/*.cpp")}
        self.assertEqual(find(r"^\| `(src/[\w/]+)`", read("docs/architecture.md")), folders)


if __name__ == "__main__":
    unittest.main()
