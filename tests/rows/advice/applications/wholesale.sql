-- A wholesaler: keys that are numbers and codes, and names that run together.
CREATE TABLE offices(officeCode TEXT PRIMARY KEY, city TEXT, postalCode TEXT);
CREATE TABLE employees(employeeNumber INT PRIMARY KEY, lastName TEXT, officeCode TEXT NOT NULL REFERENCES offices,
  reportsTo INT REFERENCES employees);
CREATE TABLE customers(customerNumber INT PRIMARY KEY, customerName TEXT, postalCode TEXT,
  salesRepEmployeeNumber INT REFERENCES employees);
CREATE TABLE productlines(productLine TEXT PRIMARY KEY, description TEXT);
CREATE TABLE products(productCode TEXT PRIMARY KEY, productLine TEXT NOT NULL REFERENCES productlines, quantityInStock INT);
CREATE TABLE orders(orderNumber INT PRIMARY KEY, status TEXT, customerNumber INT NOT NULL REFERENCES customers);
CREATE TABLE orderdetails(orderNumber INT REFERENCES orders, productCode TEXT REFERENCES products,
  quantityOrdered INT, orderLineNumber INT, PRIMARY KEY (orderNumber, productCode));
CREATE TABLE payments(customerNumber INT REFERENCES customers, checkNumber TEXT, amount REAL,
  PRIMARY KEY (customerNumber, checkNumber));
INSERT INTO offices VALUES ('1', 'Oslo', '1'), ('2', 'Lyon', '2');
INSERT INTO employees VALUES (1, 'Berg', '1', NULL), (2, 'Roux', '2', 1);
INSERT INTO customers VALUES (1, 'Atelier', '1', 2), (2, 'Baane', '2', 1);
INSERT INTO productlines VALUES ('Ships', ''), ('Trains', '');
INSERT INTO products VALUES ('S10_1', 'Ships', 2), ('S12_4', 'Trains', 1);
INSERT INTO orders VALUES (1, 'Shipped', 1), (2, 'Shipped', 2), (3, 'Open', 1);
INSERT INTO orderdetails VALUES (1, 'S10_1', 2, 1), (1, 'S12_4', 1, 2), (2, 'S10_1', 3, 1), (3, 'S12_4', 1, 1);
INSERT INTO payments VALUES (1, 'HQ33', 60.5), (2, 'JM55', 14.0);
