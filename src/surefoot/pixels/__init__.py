"""Pure work on images: OCR, layout, comparison and marks. It knows nothing of browsers."""
