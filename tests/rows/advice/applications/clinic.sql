-- A clinic, in Spanish and German, with "id" in front and plurals that are not English.
CREATE TABLE pacientes(id_paciente INTEGER PRIMARY KEY, nombre TEXT, edad INT);
CREATE TABLE doctores(id INTEGER PRIMARY KEY, nombre TEXT);
CREATE TABLE consultas(id INTEGER PRIMARY KEY, id_paciente INT NOT NULL REFERENCES pacientes,
  id_doctor INT NOT NULL REFERENCES doctores, sala INT);
CREATE TABLE rechnungen(id INTEGER PRIMARY KEY, idConsulta INT NOT NULL REFERENCES consultas, betrag INT);
CREATE TABLE positionen(id INTEGER PRIMARY KEY, rechnung_id INT NOT NULL REFERENCES rechnungen, menge INT);
INSERT INTO pacientes VALUES (1, 'Ana', 2), (2, 'Luis', 1);
INSERT INTO doctores VALUES (1, 'Ruiz'), (2, 'Vega');
INSERT INTO consultas VALUES (1, 1, 2, 1), (2, 2, 1, 2), (3, 1, 1, 2);
INSERT INTO rechnungen VALUES (1, 1, 2), (2, 2, 1);
INSERT INTO positionen VALUES (1, 1, 1), (2, 1, 2), (3, 2, 1);
