// Has the file name of AMD's library, and nothing else of it.
int other_library;
