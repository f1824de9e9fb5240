"""Semi-supervised SVMs (thesis, chapter 2). Start reading at `algorithm2`."""
