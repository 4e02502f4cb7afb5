-- A form builder in the style of Prisma: text ids, implicit link tables, and ids inside JSON.
CREATE TABLE User(id TEXT NOT NULL PRIMARY KEY, email TEXT NOT NULL UNIQUE);
CREATE TABLE Tag(id TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE Form(id TEXT NOT NULL PRIMARY KEY, publicId TEXT UNIQUE, name TEXT NOT NULL,
  createdById TEXT NOT NULL REFERENCES User, layout TEXT NOT NULL);
CREATE TABLE Theme(id TEXT NOT NULL PRIMARY KEY, formId TEXT NOT NULL UNIQUE REFERENCES Form, colour TEXT);
CREATE TABLE Field(id TEXT NOT NULL PRIMARY KEY, formId TEXT NOT NULL REFERENCES Form, "key" TEXT NOT NULL,
  UNIQUE(formId, "key"));
CREATE TABLE Submission(id TEXT NOT NULL PRIMARY KEY, formId TEXT NOT NULL REFERENCES Form, answers TEXT);
CREATE TABLE _FormToTag(A TEXT NOT NULL REFERENCES Form, B TEXT NOT NULL REFERENCES Tag, UNIQUE(A, B));
INSERT INTO User VALUES ('cm1u8x2k40000a7b3c9d1e5f2', 'ann@example.org');
INSERT INTO Tag VALUES ('cm1t3y7m50001b8c4d0e2f6g3', 'hr');
INSERT INTO Form VALUES
  ('cm1f4z8n60002c9d5e1f3g7h4', 'V1StGXR8_Z5j', 'Leave', 'cm1u8x2k40000a7b3c9d1e5f2',
   '{"pages":[{"rows":["cm1d6b0q80004e1f7g3h5i9j6","cm1d7c1r90005f2g8h4i6j0k7"]}]}'),
  ('cm1f5a9p70003d0e6f2g4h8i5', 'Uakgb_J5m9g-', 'Exit', 'cm1u8x2k40000a7b3c9d1e5f2',
   '{"pages":[{"rows":["cm1d8d2s00006g3h9i5j7k1l8"]}]}');
INSERT INTO Theme SELECT 'cm1h' || substr(id, 5), id, 'teal' FROM Form;
INSERT INTO Field VALUES ('cm1d6b0q80004e1f7g3h5i9j6', 'cm1f4z8n60002c9d5e1f3g7h4', 'from'),
  ('cm1d7c1r90005f2g8h4i6j0k7', 'cm1f4z8n60002c9d5e1f3g7h4', 'to'),
  ('cm1d8d2s00006g3h9i5j7k1l8', 'cm1f5a9p70003d0e6f2g4h8i5', 'why');
INSERT INTO Submission SELECT 'cm1s' || substr(formId, 5), formId, json_group_object(id, 'x') FROM Field GROUP BY formId;
INSERT INTO _FormToTag SELECT Form.id, Tag.id FROM Form, Tag;
