# Turns each statement of a script in sql/ into a C string, with a place for the schema's name.
/^--/d
/^$/d
s/ main\./ \\"%w\\"./
s/.*/"&\\n"/
s/;\\n"$/",/
