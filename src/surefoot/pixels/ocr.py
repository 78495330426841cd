"""RapidOCR's two networks: one finds lines of text, and one reads a line. Their files come with the package."""

import os
import unicodedata
from functools import cache
from pathlib import Path

# Read when onnxruntime loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
import rapidocr
from numpy.typing import NDArray
from rapidocr.utils.process_img import get_rotate_crop_image

from surefoot.pixels.drawing import Glyph
from surefoot.pixels.zeros import with_doubts

Pixels = NDArray[np.uint8]
"""Rows of RGB."""
Corners = NDArray[np.float32]
"""Four points, clockwise from the top left."""
_LINE_HEIGHT, _GRAIN = 48, 32
_SURE, _RIVAL, _MAY_BE_MISSED = 0.8, 0.03, 0.25
_MATTERS_IN_NUMBERS = ".,-+:/%"


class OcrEngine:
    """On one thread, which the browser's own work needs more than a second one would save."""

    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        # With their paths given, RapidOCR downloads nothing.
        self._finder = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.model_path": str(_network("det")),
                "Det.limit_type": "max",
                "Det.limit_side_len": 8192,
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )
        # Run directly, since RapidOCR gives only the best guess and a line's mean confidence.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level, options.enable_cpu_mem_arena = 4, False
        self._reader = onnxruntime.InferenceSession(_network("rec"), options, providers=["CPUExecutionProvider"])
        self._alphabet = ["", *self._reader.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

    def find_lines(self, pixels: Pixels) -> list[Corners]:
        height, width = pixels.shape[:2]
        # Padded to a multiple of the network's stride, so that it is not stretched.
        down, across = (-(side + 12) % _GRAIN + 12 for side in (height, width))
        margins = (down // 2, down - down // 2, across // 2, across - across // 2)
        padded = cv2.copyMakeBorder(pixels[:, :, ::-1], *margins, cv2.BORDER_REPLICATE)
        corners = getattr(self._finder(padded), "boxes", None)
        return [] if corners is None else list(np.asarray(corners - (margins[2], margins[0]), np.float32))

    def read_line(self, pixels: Pixels) -> tuple[Glyph, ...]:
        width = max(_GRAIN // 2, round(pixels.shape[1] * _LINE_HEIGHT / pixels.shape[0]))
        scaled = cv2.resize(pixels[:, :, ::-1], (width, _LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
        batch = (scaled.astype(np.float32) / 127.5 - 1).transpose(2, 0, 1)[None]
        return self._decoded(
            self._reader.run(None, {self._reader.get_inputs()[0].name: batch})[0][0], np.asarray(scaled, np.uint8)
        )

    def _decoded(self, odds: NDArray[np.float32], line: Pixels) -> tuple[Glyph, ...]:
        """Each row gives each character's probability at one place; a run of the same best one is a glyph."""
        winners = odds.argmax(1)
        runs = np.split(np.arange(len(winners)), np.flatnonzero(np.diff(winners)) + 1)
        characters = [self._alphabet[winners[run[0]]] for run in runs]
        has_digits = any(map(str.isdigit, characters))
        glyphs, places = [], []
        for index, (run, character) in enumerate(zip(runs, characters, strict=True)):
            own = odds[run, winners[run[0]]]
            row = odds[run[own.argmax() if character else own.argmin()]]
            guesses = {self._alphabet[each]: float(row[each]) for each in np.flatnonzero(row > _RIVAL)}
            place = (run.mean() + 0.5) * line.shape[1] / len(odds)
            if character:
                glyphs.append(_glyph(character, guesses, has_digits))
                places.append(place)
                continue
            # A neighbour's probability spills into the gap beside it.
            beside = {_folded(each) for each in characters[max(0, index - 1) : index + 2]}
            missed = [each for each, odd in guesses.items() if odd > _MAY_BE_MISSED and _folded(each) not in beside]
            if rivals := tuple(each for each in missed if _matters(each, has_digits)):
                glyphs.append(Glyph("", rivals, is_sure=False))
                places.append(place)
        glyphs = with_doubts(glyphs, places, line)
        while glyphs and glyphs[-1].character == " ":
            glyphs.pop()
        return tuple(glyphs[1:] if glyphs and glyphs[0].character == " " else glyphs)


def straightened(pixels: Pixels, corners: Corners) -> Pixels:
    return np.asarray(get_rotate_crop_image(pixels, corners), np.uint8)


def _glyph(character: str, guesses: dict[str, float], has_digits: bool) -> Glyph:
    rivals = tuple(each for each in guesses if _folded(each) != _folded(character))
    if _matters(character, has_digits):
        return Glyph(character, rivals, sum(odd for each, odd in guesses.items() if each not in rivals) >= _SURE)
    # Which sign an ornament is does not matter, unless it may be a letter.
    return Glyph(character, rivals, sum(guesses[each] for each in rivals if each.isalnum()) < 1 - _SURE)


def _matters(character: str, has_digits: bool) -> bool:
    return character.isalnum() or (has_digits and character != "" and _folded(character) in _MATTERS_IN_NUMBERS)


def _folded(character: str) -> str:
    return unicodedata.normalize("NFKC", character).casefold()


def _network(kind: str) -> Path:
    files = sorted((Path(rapidocr.__file__).parent / "models").glob(f"PP-OCR*_{kind}_*.onnx"))
    if not files:
        raise ImportError(f"the installed rapidocr has no {kind} network among its files")
    return files[-1]


@cache
def engine() -> OcrEngine:
    return OcrEngine()
